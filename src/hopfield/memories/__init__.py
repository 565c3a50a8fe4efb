"""The memories and the contract that they share."""
