"""Runs the commands on random files of every format, and compares their answers with brute force."""
