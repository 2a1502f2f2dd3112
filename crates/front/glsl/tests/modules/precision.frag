// An operation is relaxed only if no operand is `highp`: two variables, two loads and one product.
// target: vulkan1.0
// 5 × RelaxedPrecision
#version 310 es
precision mediump float;
layout(location = 0) in float low;
layout(location = 1) in highp float high;
layout(location = 0) out float result;

void main() { result = low * 2.0 + low * high; }
