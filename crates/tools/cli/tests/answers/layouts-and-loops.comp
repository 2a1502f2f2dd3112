// input: 0 0 0 0 1.0 2.0 0 0 3.0 4.0 0 0 5.0 6.0 0 0 7.0 8.0 0 0 9.0 0 0 0 10.0 0 0 0 5 0 0 0
// expect: 20 3 -2 1 1.0 4.0 0 0 3.0 2.0 0 0 1.0 4.0 0 0 3.0 2.0 0 0 10.0 0 0 0 9.0 0 0 0 9 0 0 0
// about: row-major matrices and padded arrays are read and written whole and by column, and continue reaches a loop's step
#version 450
layout(local_size_x = 1) in;
layout(std140, set = 0, binding = 0) buffer Words {
    ivec4 results;
    layout(row_major) mat2 matrices[2];
    float padded[2];
    int counter;
};

int twice(inout int x) { return x *= 2; }

void main() {
    matrices[0][1] = matrices[0][1].yx;
    mat2 copies[2] = matrices;
    copies[1] = copies[0];
    matrices = copies;
    padded = float[2](padded[1], padded[0]);

    int sum = 0, steps = 0;
    for (int i = 1; i < 20; steps += twice(i) > 4 ? 1 : 0) {
        if (i == 2 || i == 8) continue;
        switch (i) {
        case 1: sum -= 1;
        default: sum += i;
        }
    }
    results = ivec4(sum, steps, int(mod(float(counter), -7.0)), findMSB(-3));
    atomicCompSwap(counter, 5, 9);
}
