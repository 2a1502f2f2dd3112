#version 450
#warning careful
void main() {}
