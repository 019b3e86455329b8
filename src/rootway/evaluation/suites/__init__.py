"""The contract of each replaceable part, as checks that anyone can run on their own."""
