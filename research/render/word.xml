{{/* The parts of a Word document. Every text goes through x, which escapes it. */}}

{{define "declaration"}}<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{{end}}
{{define "w"}}xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"{{end}}
{{define "relation"}}http://schemas.openxmlformats.org/officeDocument/2006/relationships{{end}}
{{define "type"}}application/vnd.openxmlformats-officedocument.wordprocessingml{{end}}

{{define "run"}}<w:r><w:t xml:space="preserve">{{x .}}</w:t></w:r>{{end}}

{{define "text"}}{{template "spans" spans .}}{{end}}

{{define "spans"}}{{range .}}
<w:r>{{if or .Code .Bold}}<w:rPr>{{if .Code}}<w:rStyle w:val="Code"/>{{end}}{{if .Bold}}<w:b/>{{end}}</w:rPr>{{end}}<w:t xml:space="preserve">{{x .Text}}</w:t></w:r>
{{- end}}{{end}}

{{define "lines"}}<w:r>{{range $i, $line := lines .}}{{if $i}}<w:br/>{{end}}<w:t xml:space="preserve">{{x $line}}</w:t>{{end}}</w:r>{{end}}

{{define "claim"}}
{{- if .Text}}{{template "spans" .Spans}}
  {{- range .Marks}}{{$first := index .Quotes 0}}
  <w:hyperlink {{with $first.Link}}r:id="link{{link .}}"{{else}}w:anchor="source{{.N}}"{{end}} w:tooltip="{{x (tip $first.Quote.Text)}}">
    <w:r><w:rPr><w:rStyle w:val="Citation"/></w:rPr><w:t>[{{.N}}]</w:t></w:r>
  </w:hyperlink>
  {{- end}}
  {{- with .After}}{{template "run" .}}{{end}}
{{- else}}<w:r><w:rPr><w:rStyle w:val="Faint"/></w:rPr><w:t>{{x .Unknown}}</w:t></w:r>
{{- end}}
{{- end}}

{{define "claims"}}{{range .Cited}}{{template "claim" .}}{{end}}{{end}}

{{define "style"}}<w:pPr><w:pStyle w:val="{{.}}"/></w:pPr>{{end}}

{{define "table"}}{{$columns := (index . 0).Columns}}
<w:tbl>
  <w:tblPr><w:tblStyle w:val="Grid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr>
  <w:tblGrid>{{range widths .}}<w:gridCol w:w="{{.}}"/>{{end}}</w:tblGrid>
  <w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
    {{- range $columns}}
    <w:tc><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E8ECF0"/></w:tcPr><w:p>{{template "style" "TableHeading"}}{{template "text" .}}</w:p></w:tc>
    {{- end}}
  </w:tr>
  {{- range slice . 1}}
  <w:tr><w:trPr><w:cantSplit/></w:trPr>
    <w:tc><w:p>{{template "style" "TableHeading"}}{{template "text" .Title}}</w:p></w:tc>
    {{- range .Cited}}<w:tc><w:p>{{template "style" "TableText"}}{{template "claim" .}}</w:p></w:tc>{{end}}
  </w:tr>
  {{- end}}
</w:tbl>
<w:p>{{template "style" "TableText"}}</w:p>
{{- end}}

{{define "groups"}}{{range .}}{{$first := index . 0}}
{{if eq $first.Kind "heading"}}<w:p>{{template "style" "Heading2"}}{{template "text" $first.Title}}</w:p>
{{- else if eq $first.Kind "item"}}{{range .}}<w:p>{{template "style" "ListBullet"}}{{template "claims" .}}</w:p>{{end}}
{{- else if eq $first.Kind "step"}}{{$list := list $first.Start}}
  {{- range .}}<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1{{$list}}"/></w:numPr></w:pPr>{{template "claims" .}}</w:p>{{end}}
{{- else if eq $first.Kind "code"}}<w:p>{{template "style" "Listing"}}{{template "lines" (index $first.Cited 0).Text}}</w:p>
  <w:p>{{template "style" "Note"}}{{template "claim" $first.Note}}</w:p>
{{- else if eq $first.Kind "header"}}{{template "table" .}}
{{- else}}<w:p>{{template "claims" $first}}</w:p>
{{- end}}{{end}}{{end}}

{{define "word/document.xml"}}{{template "declaration"}}
<w:document {{template "w"}} xmlns:r="{{template "relation"}}"><w:body>
<w:p>{{template "style" "Title"}}{{template "text" .Title}}</w:p>
{{- with .Footer}}<w:p>{{template "style" "Note"}}{{template "run" .}}</w:p>{{end}}
{{- range .Notices}}<w:p>{{template "style" "Quote"}}{{template "run" .}}</w:p>{{end}}
{{- template "groups" .Lead}}
{{- range .Quotes}}<w:p>{{template "style" "Quote"}}{{template "lines" (printf "%s\n— [%d] %s" .Quote.Text .N .Attribution)}}</w:p>{{end}}
{{- range .Sections}}
<w:p>{{template "style" "Heading1"}}{{template "text" .Title}}</w:p>
{{- with .Notice}}<w:p>{{template "style" "Quote"}}{{template "run" .}}</w:p>{{end}}
{{- template "groups" .Groups}}
{{- end}}
{{- with .Gaps}}
<w:p>{{template "style" "Heading1"}}{{template "run" $.GapsHeading}}</w:p>
{{- range .}}<w:p>{{template "style" "ListBullet"}}{{template "run" .}}</w:p>{{end}}
{{- end}}
{{- with .Sources}}
<w:p>{{template "style" "Heading1"}}{{template "run" $.SourcesHeading}}</w:p>
{{- range .}}
<w:p>{{template "style" "TableText"}}<w:bookmarkStart w:id="{{.N}}" w:name="source{{.N}}"/>{{template "run" (printf "[%d] " .N)}}<w:bookmarkEnd w:id="{{.N}}"/>
  {{- if .Link}}
  <w:hyperlink r:id="link{{link .Link}}"><w:r><w:rPr><w:rStyle w:val="Hyperlink"/></w:rPr><w:t>{{x (sourceTitle .Source)}}</w:t></w:r></w:hyperlink>
  {{- else}}{{template "run" (sourceTitle .Source)}}{{end}}
  {{- with origin .Source $.Lang}}{{template "run" (print " — " .)}}{{end}}
</w:p>
{{- end}}
{{- end}}
<w:sectPr>
  <w:footerReference w:type="default" r:id="footer"/>
  <w:pgSz w:w="{{.Width}}" w:h="{{.Height}}"{{if gt .Width .Height}} w:orient="landscape"{{end}}/>
  <w:pgMar w:top="1134" w:right="1134" w:bottom="1134" w:left="1134" w:header="567" w:footer="567" w:gutter="0"/>
</w:sectPr>
</w:body></w:document>
{{end}}

{{define "word/styles.xml"}}{{template "declaration"}}
<w:styles {{template "w"}}>
<w:docDefaults>
  <w:rPrDefault><w:rPr>
    <w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri" w:eastAsia="Yu Gothic"/><w:sz w:val="21"/>
    <w:lang w:val="{{if eq .Lang "ja"}}en{{else}}{{x .Lang}}{{end}}" w:eastAsia="ja-JP"/>
  </w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:spacing w:after="140" w:line="269" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
<w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:rPr><w:b/><w:sz w:val="40"/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="320" w:after="100"/><w:outlineLvl w:val="0"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3A5F"/><w:sz w:val="28"/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Heading2"><w:name w:val="heading 2"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="220" w:after="60"/><w:outlineLvl w:val="1"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3A5F"/><w:sz w:val="23"/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="ListBullet"><w:name w:val="List Bullet"/><w:basedOn w:val="Normal"/>
  <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:spacing w:after="80"/></w:pPr></w:style>
<w:style w:type="paragraph" w:styleId="Quote"><w:name w:val="Quote"/><w:basedOn w:val="Normal"/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="18" w:space="8" w:color="0B5CAD"/></w:pBdr><w:ind w:left="284"/></w:pPr></w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Note"><w:name w:val="Note"/><w:basedOn w:val="Normal"/>
  <w:rPr><w:color w:val="5A626C"/><w:sz w:val="17"/></w:rPr></w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Listing"><w:name w:val="Listing"/><w:basedOn w:val="Normal"/>
  <w:pPr><w:keepNext/><w:shd w:val="clear" w:color="auto" w:fill="F4F6F8"/><w:spacing w:after="40"/></w:pPr>
  <w:rPr><w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/><w:sz w:val="18"/></w:rPr></w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TableText"><w:name w:val="Table Text"/><w:basedOn w:val="Normal"/>
  <w:pPr><w:spacing w:before="40" w:after="40" w:line="240" w:lineRule="auto"/></w:pPr><w:rPr><w:sz w:val="19"/></w:rPr></w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TableHeading"><w:name w:val="Table Heading"/><w:basedOn w:val="TableText"/>
  <w:rPr><w:b/></w:rPr></w:style>
<w:style w:type="character" w:styleId="Hyperlink"><w:name w:val="Hyperlink"/><w:rPr><w:color w:val="0B5CAD"/><w:u w:val="single"/></w:rPr></w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Citation"><w:name w:val="Citation"/>
  <w:rPr><w:color w:val="0B5CAD"/><w:vertAlign w:val="superscript"/></w:rPr></w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Code"><w:name w:val="Code"/>
  <w:rPr><w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/><w:sz w:val="18"/></w:rPr></w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Faint"><w:name w:val="Faint"/><w:rPr><w:i/><w:color w:val="6B737C"/></w:rPr></w:style>
<w:style w:type="table" w:styleId="Grid"><w:name w:val="Table Grid"/><w:tblPr>
  <w:tblBorders>{{range lines "top\nleft\nbottom\nright\ninsideH\ninsideV"}}<w:{{.}} w:val="single" w:sz="4" w:space="0" w:color="C5CCD3"/>{{end}}</w:tblBorders>
  <w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>
</w:tblPr></w:style>
</w:styles>
{{end}}

{{define "word/numbering.xml"}}{{template "declaration"}}
<w:numbering {{template "w"}}>
<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="•"/>
  <w:pPr><w:ind w:left="425" w:hanging="283"/></w:pPr></w:lvl></w:abstractNum>
<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/>
  <w:pPr><w:ind w:left="425" w:hanging="425"/></w:pPr></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
{{- range $i, $start := .Lists}}
<w:num w:numId="1{{$i}}"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="{{$start}}"/></w:lvlOverride></w:num>
{{- end}}
</w:numbering>
{{end}}

{{define "word/footer.xml"}}{{template "declaration"}}
<w:ftr {{template "w"}}>
<w:p><w:pPr><w:pStyle w:val="Note"/><w:jc w:val="center"/></w:pPr><w:fldSimple w:instr="PAGE">{{template "run" "1"}}</w:fldSimple></w:p>
</w:ftr>
{{end}}

{{define "word/settings.xml"}}{{template "declaration"}}
<w:settings {{template "w"}}>
<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>
</w:settings>
{{end}}

{{define "word/_rels/document.xml.rels"}}{{template "declaration"}}
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="styles" Type="{{template "relation"}}/styles" Target="styles.xml"/>
<Relationship Id="numbering" Type="{{template "relation"}}/numbering" Target="numbering.xml"/>
<Relationship Id="footer" Type="{{template "relation"}}/footer" Target="footer.xml"/>
<Relationship Id="settings" Type="{{template "relation"}}/settings" Target="settings.xml"/>
{{- range $i, $address := .Links}}
<Relationship Id="link{{$i}}" Type="{{template "relation"}}/hyperlink" Target="{{x $address}}" TargetMode="External"/>
{{- end}}
</Relationships>
{{end}}

{{define "_rels/.rels"}}{{template "declaration"}}
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="document" Type="{{template "relation"}}/officeDocument" Target="word/document.xml"/>
<Relationship Id="core" Type="http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties" Target="docProps/core.xml"/>
</Relationships>
{{end}}

{{define "docProps/core.xml"}}{{template "declaration"}}
<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>{{x .Title}}</dc:title><dc:creator>Dossier</dc:creator>
</cp:coreProperties>
{{end}}

{{define "[Content_Types].xml"}}{{template "declaration"}}
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>
<Override PartName="/word/document.xml" ContentType="{{template "type"}}.document.main+xml"/>
<Override PartName="/word/styles.xml" ContentType="{{template "type"}}.styles+xml"/>
<Override PartName="/word/numbering.xml" ContentType="{{template "type"}}.numbering+xml"/>
<Override PartName="/word/settings.xml" ContentType="{{template "type"}}.settings+xml"/>
<Override PartName="/word/footer.xml" ContentType="{{template "type"}}.footer+xml"/>
</Types>
{{end}}
