template<typename T> T get(T value) { return value.missing; }
void again() { again(); }
void declared();

[numthreads(1, 1, 1)] [numthread(2)]
void main() {
    int a = 1
    int b = (2;
    for (int i = 0; i < ; i++) { a++; }
    break;
    switch (b) { case 1: case 1: break; }
    int c = 0x + 1.0q + get(3);
    declared();
    return 1;
}
