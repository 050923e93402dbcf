"""How quickly a real room answers its players: at one table beside a peer, and at fifty."""
