"""The four gRPC servers, and the client."""
