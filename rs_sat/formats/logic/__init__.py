"""What the readers of logic programs and of label functions share: tables as expressions, and cycles of rules."""
