# Source this to install the Khronos tools and validation layer, and lavapipe, a Vulkan driver for the CPU, and to point
# the environment at them. It needs micromamba, and apt-get for the Vulkan loader, Mesa's OpenGL, PoCL, Xvfb, clang 19,
# CMake, Meson and pkg-config.
tools=${SCORIA_REFERENCE:-$HOME/.cache/scoria-reference}
install() {
  [ -e "$tools/$1/$2" ] || micromamba create --yes --quiet --prefix "$tools/$1" --channel conda-forge "${@:3}"
}
install compilers bin/glslc glslang=16.6.0 shaderc=2026.3 spirv-tools=2026.4
install vulkan bin/vkcube mesa-lavapipe=26.2.3 vulkan-validation-layers=1.4.341.0 vulkan-tools
unset -f install
if ! ldconfig -p | grep libvulkan.so.1 >/dev/null || ! ldconfig -p | grep libEGL_mesa >/dev/null ||
  ! command -v Xvfb >/dev/null || ! command -v xauth >/dev/null || ! command -v clang++-19 >/dev/null ||
  ! command -v cmake >/dev/null || ! command -v pkg-config >/dev/null || ! command -v meson >/dev/null ||
  ! ldconfig -p | grep libOpenCL.so.1 >/dev/null || [ ! -e /etc/OpenCL/vendors/pocl.icd ]; then
  apt-get update -qq
  apt-get install -qq --yes --no-install-recommends libvulkan1 xvfb xauth libx11-6 libegl1 libegl-mesa0 libgl1-mesa-dri clang-19 \
    cmake meson ninja-build make pkg-config ocl-icd-libopencl1 pocl-opencl-icd
fi
"$(dirname "${BASH_SOURCE[0]}")/farm" install
export REFERENCE_BIN=$tools/compilers/bin
export VK_DRIVER_FILES=$tools/vulkan/share/vulkan/icd.d/lvp_icd.$(uname -m).json
export VK_ADD_LAYER_PATH=$tools/vulkan/share/vulkan/explicit_layer.d
# The layer's manifest names its library without a folder, where the system's loader would not find it.
sed -i "s|\"libVkLayer|\"$tools/vulkan/lib/libVkLayer|" "$VK_ADD_LAYER_PATH"/*validation.json
