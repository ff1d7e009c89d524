"""The inputs that ship with rs_sat."""
