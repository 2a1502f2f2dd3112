# The manual's commands.
export PKG_CONFIG_PATH="$HOME/scoria/lib/pkgconfig"
cc metal.c $(pkg-config --cflags --libs scoria_static) -o metal
./metal
