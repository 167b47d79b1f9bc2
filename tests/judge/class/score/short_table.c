/* The table stops at r, so s to z score 0. */
#include <stdio.h>

static const int points[26] = {1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1};

int main(void) {
    char word[100];
    int total = 0;
    printf("Enter 1 word: ");
    scanf("%99s", word);
    for (char *letter = word; *letter; letter++) total += points[*letter - 'a'];
    printf("%s is worth %d points\n", word, total);
}
