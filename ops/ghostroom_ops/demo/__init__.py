"""A throwaway room with a made-up family: its past, played by the real rules, and a game to watch."""
