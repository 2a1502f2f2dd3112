#version 450
[A] [B] [C]
