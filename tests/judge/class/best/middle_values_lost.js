// b c m p f h v w y fall through to one point.
const points = { d: 2, g: 2, k: 5, j: 8, x: 8, q: 10, z: 10 };
const value = (word) => [...word].reduce((sum, letter) => sum + (points[letter] || 1), 0);

const words = require("fs").readFileSync("/dev/stdin", "utf8").toLowerCase().trim().split(" ");
console.log(words.reduce((best, word) => (value(word) >= value(best) ? word : best)));
