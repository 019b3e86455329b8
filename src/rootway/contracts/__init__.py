"""The frozen types that the parts of rootway exchange."""
