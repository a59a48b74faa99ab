"""The dashboard and the HTTP API. They call the same operations as chat, and decide nothing themselves."""
