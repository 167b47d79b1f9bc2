lines = []
while True:
    lines.append("x" * 10_000_000)
