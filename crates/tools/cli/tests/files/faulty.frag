#version 450
#defin A
#warning careful
#define B 1
#define B 2
void main() {}
