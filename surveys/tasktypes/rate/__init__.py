"""How good is one output, on several scales?"""
