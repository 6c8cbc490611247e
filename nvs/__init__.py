"""Graph networks on event cameras."""
