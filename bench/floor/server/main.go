// The floor server answers an empty gRPC call with grpc-go's defaults. Every speed figure is a ratio to it.
package main

import (
	"context"
	"fmt"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	empty := func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		message := &emptypb.Empty{}
		return message, decode(message)
	}
	server := grpc.NewServer()
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "floor.Floor", Methods: []grpc.MethodDesc{{MethodName: "Empty", Handler: empty}}}, nil)
	fmt.Println(listener.Addr())
	log.Fatal(server.Serve(listener))
}
