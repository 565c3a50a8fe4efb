"""Memories whose patterns are split into shards, each of them an ordinary memory."""
