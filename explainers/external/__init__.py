"""Bundles from a model and explanations that were computed elsewhere.

What SHAP, LIME and Captum return is recognised by its attributes, so none of them is imported.
"""
