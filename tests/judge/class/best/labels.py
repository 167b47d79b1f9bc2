# Correct, with the answer on the same line as a prompt and a label.
POINTS = {"aeilnorstu": 1, "dg": 2, "bcmp": 3, "fhvwy": 4, "k": 5, "jx": 8, "qz": 10}


def value(word):
    return sum(points for letter in word.lower() for group, points in POINTS.items() if letter in group)


word = max(input("Enter a line of words: ").split(), key=value)
print("The best word is", word, "with", value(word), "points")
