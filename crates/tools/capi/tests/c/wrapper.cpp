// A user of shaderc's own C++ header.

#include <shaderc.hpp>

struct Includer : shaderc::CompileOptions::IncluderInterface {
    shaderc_include_result file{"body", 4, "void main() {}", 14, nullptr};
    shaderc_include_result *GetInclude(const char *, shaderc_include_type, const char *, size_t) override { return &file; }
    void ReleaseInclude(shaderc_include_result *) override {}
};

int main() {
    shaderc::CompileOptions options;
    options.SetIncluder(std::unique_ptr<Includer>(new Includer));
    options.SetOptimizationLevel(shaderc_optimization_level_size);
    auto module = shaderc::Compiler().CompileGlslToSpv("#version 450\n#include <body>\n", shaderc_vertex_shader, "a", options);
    return module.GetCompilationStatus() != shaderc_compilation_status_success || *module.begin() != 0x07230203;
}
