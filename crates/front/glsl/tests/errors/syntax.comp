#version 450
struct Broken { int a float b; int c; };
int first() { return 1 }
layout(local_size_x = ) in;

void main() {
    int a = (1 + ;
    a += first();
    for (int i = 0; i < 4) { a++; }
    float class = 1f;
    else a--;
    a = true;
}
