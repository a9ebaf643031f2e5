package read

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
)

// A sandbox calls PDFium's C functions in a worker's WebAssembly module.
//
// go-pdfium's wrappers allocate and free each result within the module, which makes three to nine calls
// of one. A page needs a call for each character, so here they all share one buffer.
// A sandbox keeps the first error, and every call after that returns 0.
type sandbox struct {
	ctx       context.Context
	module    reflect.Value
	memory    wasmMemory
	functions map[string]wasmFunction
	stack     [8]uint64
	buffer    uint64 // the address of bufferSize bytes for results
	err       error
}

const bufferSize = 4096

type wasmMemory interface {
	Read(offset, size uint32) ([]byte, bool)
}

type wasmFunction interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

// newSandbox reaches the module by reflection, because its fields are exported but their types are internal.
func newSandbox(worker pdfium.Pdfium) *sandbox {
	instance := reflect.ValueOf(worker.GetImplementation()).Elem()
	s := &sandbox{module: instance.FieldByName("Module"), functions: map[string]wasmFunction{}}
	s.ctx = instance.FieldByName("Context").Interface().(context.Context)
	s.memory = s.module.MethodByName("Memory").Call(nil)[0].Interface().(wasmMemory)
	s.buffer = s.allocate(bufferSize)
	return s
}

// call returns a function's result: a handle, an address, or a number's bits.
func (s *sandbox) call(name string, args ...uint64) uint64 {
	if s.err != nil {
		return 0
	}
	function := s.functions[name]
	if function == nil {
		function = s.module.MethodByName("ExportedFunction").Call([]reflect.Value{reflect.ValueOf(name)})[0].Interface().(wasmFunction)
		s.functions[name] = function
	}
	copy(s.stack[:], args)
	s.err = function.CallWithStack(s.ctx, s.stack[:])
	if s.err != nil {
		return 0
	}
	return s.stack[0]
}

// handle calls a function that returns a handle or an address.
func (s *sandbox) handle(name string, args ...uint64) uint64 {
	return uint64(uint32(s.call(name, args...)))
}

// integer calls a function that returns an int.
func (s *sandbox) integer(name string, args ...uint64) int { return int(int32(s.call(name, args...))) }

func (s *sandbox) allocate(size int) uint64 {
	address := s.handle("malloc", uint64(size))
	if address == 0 && s.err == nil {
		s.err = errDamaged
	}
	return address
}

// bytes returns a view of the module's memory, which lasts until the next call.
func (s *sandbox) bytes(address uint64, size int) []byte {
	view, ok := s.memory.Read(uint32(address), uint32(size))
	if !ok || s.err != nil {
		return make([]byte, size)
	}
	return view
}

// floats returns the first six floats in the buffer.
func (s *sandbox) floats() (values [6]float64) {
	view := s.bytes(s.buffer, 4*len(values))
	for i := range values {
		values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(view[4*i:])))
	}
	return values
}

// double returns one of the doubles in the buffer.
func (s *sandbox) double(index uint64) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(s.bytes(s.buffer+8*index, 8)))
}

func (s *sandbox) utf16(address uint64, count int) []uint16 {
	view := s.bytes(address, 2*count)
	units := make([]uint16, count)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(view[2*i:])
	}
	return units
}

// text calls a function whose last two arguments are a buffer for UTF-16 and its size. It returns "" for a text that does not fit.
func (s *sandbox) text(name string, args ...uint64) string {
	size := s.integer(name, append(args, s.buffer, bufferSize)...)
	if size < 2 || size > bufferSize {
		return ""
	}
	return string(utf16.Decode(s.utf16(s.buffer, size/2-1)))
}
