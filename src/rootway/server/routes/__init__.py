"""Each module here holds one `Api`, named `api`, and is found automatically."""
