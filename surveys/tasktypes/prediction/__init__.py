"""Forecast the prediction: which class, or what number, will the model give for this item?"""
