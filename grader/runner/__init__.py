"""The untrusted side: what runs student code, and the only ways to talk to it."""
