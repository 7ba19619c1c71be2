"""What the rules of one kind share."""
