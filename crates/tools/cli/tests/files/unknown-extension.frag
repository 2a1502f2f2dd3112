#version 450
#extension GL_NO_such : require
void main() {}
