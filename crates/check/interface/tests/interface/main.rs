//! The rules that no command line reaches. Those between shaders and layouts are tested through `scoria check`.

mod copies;
