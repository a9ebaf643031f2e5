package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/slack-go/slack"
)

// SendFile hands Slack a file's bytes, and returns its ID. Nobody sees the file until [Client.ShareFiles].
func (c *Client) SendFile(ctx context.Context, name string, data []byte) (string, error) {
	target, err := c.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{FileName: name, FileSize: len(data)})
	if err != nil {
		return "", err
	}
	err = c.UploadToURL(ctx, slack.UploadToURLParameters{UploadURL: target.UploadURL, Filename: name, Reader: bytes.NewReader(data)})
	status, answered := errors.AsType[slack.StatusCodeError](err)
	if answered && status.Code < http.StatusInternalServerError && status.Code != http.StatusRequestTimeout {
		err = slack.SlackErrorResponse{Err: "http_" + strconv.Itoa(status.Code)} // This step refuses with a status, and has no codes.
	}
	return target.FileID, err
}

// ShareFiles puts sent files into one message, which appears a little later. Slack does this once for any file.
func (c *Client) ShareFiles(ctx context.Context, channel, thread string, files []File) error {
	upload := slack.CompleteUploadExternalParameters{Channel: channel, ThreadTimestamp: thread}
	for _, file := range files {
		upload.Files = append(upload.Files, slack.FileSummary{ID: file.ID, Title: file.Name})
	}
	_, err := c.CompleteUploadExternalContext(ctx, upload)
	return err
}

// SharedAt returns the timestamp of the message that carries a file in a thread, or "" if Slack shows none.
func (c *Client) SharedAt(ctx context.Context, channel, thread, id string) (string, error) {
	file, _, _, err := c.GetFileInfoContext(ctx, id, 0, 0)
	if err != nil {
		return "", err
	}
	for _, share := range slices.Concat(file.Shares.Public[channel], file.Shares.Private[channel]) {
		if share.ThreadTs == thread {
			return share.Ts, nil
		}
	}
	return "", nil
}
