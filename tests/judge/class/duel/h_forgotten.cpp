// h is missing from the two-point letters.
#include <cctype>
#include <cstdio>
#include <cstring>

int score_line() {
    char line[256] = "";
    std::fgets(line, sizeof line, stdin);
    int sum = 0;
    for (char c : line)
        if (std::islower(c)) sum += std::strchr("aeiou", c) ? 1 : std::strchr("tnsr", c) ? 2 : 3;
    return sum;
}

int main() {
    int lead = score_line();
    lead -= score_line();
    std::puts(lead > 0 ? "Marjorie wins!" : lead < 0 ? "John wins!" : "Play again!");
}
