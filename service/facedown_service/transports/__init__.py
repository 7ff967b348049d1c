"""The ways in: gRPC and HTTP."""
