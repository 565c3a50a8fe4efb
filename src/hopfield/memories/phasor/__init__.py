"""The complex-valued memory."""
