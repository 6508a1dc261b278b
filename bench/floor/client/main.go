// The floor program makes one empty gRPC call to the address that it is given, and exits. No hook can be faster.
package main

import (
	"context"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: client ADDR")
	}
	conn, err := grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err == nil {
		err = conn.Invoke(context.Background(), "/floor.Floor/Empty", &emptypb.Empty{}, &emptypb.Empty{})
	}
	if err != nil {
		log.Fatal(err)
	}
}
