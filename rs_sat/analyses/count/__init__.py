"""How many mappings are valid?"""
