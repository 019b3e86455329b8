"""Scores a turn against every mission: at once from its words, and again with a sentence encoder's vector."""
