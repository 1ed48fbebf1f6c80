una casa
un perro
