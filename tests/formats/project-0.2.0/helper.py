def says(text):
    return text.upper()
