"""Reading and checking rootway.yaml."""
