vec3 fogged(vec3 color) {
    return mix(color, vec3(0.7), 0.25);
}
