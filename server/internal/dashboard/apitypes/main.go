// Command apitypes prints TypeScript declarations of the API's JSON form. `make lint-web` checks the dashboard
// against them, so a page cannot name a method or a field that the API does not have.
package main

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

func main() {
	fmt.Println("declare namespace api {")
	protoregistry.GlobalFiles.RangeFilesByPackage(saysov1.File_sayso_v1_call_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Enums().Len() {
			printEnum(file.Enums().Get(i))
		}
		for i := range file.Messages().Len() {
			printMessage(file.Messages().Get(i))
		}
		for i := range file.Services().Len() {
			printService(file.Services().Get(i))
		}
		return true
	})
	fmt.Println("}")
}

func printEnum(enum protoreflect.EnumDescriptor) {
	values := make([]string, enum.Values().Len())
	for i := range values {
		values[i] = fmt.Sprintf("%q", enum.Values().Get(i).Name())
	}
	fmt.Printf("  type %s = %s;\n", enum.Name(), strings.Join(values, " | "))
}

// printMessage makes every field optional, since JSON may leave out one that has its zero value.
func printMessage(message protoreflect.MessageDescriptor) {
	fmt.Printf("  interface %s {\n", message.Name())
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		fmt.Printf("    %s?: %s;\n", field.JSONName(), fieldType(field))
	}
	fmt.Println("  }")
}

// printService adds to one interface, Methods, which TypeScript merges.
func printService(service protoreflect.ServiceDescriptor) {
	fmt.Println("  interface Methods {")
	for i := range service.Methods().Len() {
		method := service.Methods().Get(i)
		fmt.Printf("    \"%s/%s\": { request: %s; response: %s };\n", service.Name(), method.Name(), method.Input().Name(), method.Output().Name())
	}
	fmt.Println("  }")
}

func fieldType(field protoreflect.FieldDescriptor) string {
	switch {
	case field.IsMap():
		return "Record<string, " + valueType(field.MapValue()) + ">"
	case field.IsList():
		return valueType(field) + "[]"
	case field.Message() != nil:
		return valueType(field) + " | null"
	default:
		return valueType(field)
	}
}

func valueType(field protoreflect.FieldDescriptor) string {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return "boolean"
	case protoreflect.Int32Kind, protoreflect.Uint32Kind, protoreflect.FloatKind, protoreflect.DoubleKind:
		return "number"
	case protoreflect.EnumKind:
		return string(field.Enum().Name())
	case protoreflect.MessageKind:
		if field.Message().ParentFile().Package() == field.ParentFile().Package() {
			return string(field.Message().Name())
		}
	}
	// Bytes, 64-bit integers, timestamps and durations all travel as strings.
	return "string"
}
