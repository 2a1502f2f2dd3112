#version 450
void helper() {}
