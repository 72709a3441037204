// We run the C++ compiler ourselves, not through Verilator's makefile: that refuses paths with
// spaces, builds the runtime anew for each design, and parses its headers once for each small file.
#include "sim/verilator/verilate.h"

#include "sim/verilator/bundles.h"
#include "sim/verilator/cache.h"

#include <unistd.h>

#define VERILATOR_FLAGS                                                                            \
    "--cc --prefix Vbench --Mdir model -O3 --x-assign fast --x-initial unique --no-timing "        \
    "--output-split 4000 --output-split-cfuncs 500 -Wno-fatal -Wno-lint -Wno-style "               \
    "-DEXTERNAL_CLOCK verilator/sharing.vlt"
#define COMPILER_FLAGS "-c -w -pipe -fno-stack-protector -Imodel -iquote ../driver"
#define CPP_FLAGS "-std=c++17 -faligned-new"

// From how many cycles on each level repays its build. Both the build and a cycle grow with the
// design, so its size drops out.
typedef struct {
    const char *flag;
    double cycles;
} OptimizationLevel;
static const OptimizationLevel levels[] = {{"-O2", 1e6}, {"-O1", 6e4}, {"-O0", 0}};

// One run of the compiler.
typedef struct {
    char *source;
    const char *optimization;
    char *entry; // in the cache, for a part of the runtime; otherwise NULL
} ObjectFile;

typedef struct {
    const Workspace *workspace;
    bool is_platform;
    char *root;    // of Verilator's installation
    char *tools;   // their versions, and the flags
    char *systemc; // tells its installations apart; NULL unless it is the platform
    GArray *object_files;
} Build;

static void add_words(GStrvBuilder *command, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", 0);
    g_strv_builder_addv(command, (const char **)list);
}

static char *run(const Build *build, GStrvBuilder *command, GError **error) {
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    return process_run(&(Process){(const char *const *)arguments, .package = arguments[0],
                                  .folder = build->workspace->bench,
                                  .progress = build->workspace->simulation->progress},
                       error);
}

static bool run_quietly(const Build *build, GStrvBuilder *command, GError **error) {
    g_autofree char *output = run(build, command, error);
    return output != NULL;
}

// The last line that a command prints; Perl may warn about the locale before it.
static char *ask(const Build *build, const char *words, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add_words(command, words);
    g_autofree char *output = run(build, command, error);
    const char *newline = output ? strrchr(g_strchomp(output), '\n') : NULL;
    return g_strdup(newline ? newline + 1 : output);
}

// A digest of the macros of SystemC's header, among which is its version.
static char *identify_systemc(const Build *build, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add_words(command, "g++ -std=c++17 -x c++ -E -dM -include sysc/kernel/sc_ver.h /dev/null");
    g_autofree char *macros = run(build, command, NULL);
    if (!macros) {
        (void)fail(error, "g++ does not find SystemC; install the package libsystemc-dev");
        return NULL;
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, macros, -1);
}

static bool find_tools(Build *build, GError **error) {
    g_autofree char *verilator = ask(build, "verilator --version", error);
    g_autofree char *compiler = verilator ? ask(build, "g++ -dumpfullversion", error) : NULL;
    g_autofree char *machine = compiler ? ask(build, "g++ -dumpmachine", error) : NULL;
    build->root = machine ? ask(build, "verilator --getenv VERILATOR_ROOT", error) : NULL;
    build->tools = g_strjoin("\n", VERILATOR_FLAGS, COMPILER_FLAGS, CPP_FLAGS, bundle_prelude,
                             verilator, compiler, machine, build->root, NULL);
    if (build->root && build->is_platform)
        build->systemc = identify_systemc(build, error);
    return build->root && (build->systemc || !build->is_platform);
}

static bool translate(const Build *build, GError **error) {
    const Workspace *workspace = build->workspace;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *top =
        g_strconcat(workspace->folder->name, build->is_platform ? "_harness" : "_tb", NULL);
    add_words(command, "verilator " VERILATOR_FLAGS);
    if (workspace->folder->schedule->uses_dram)
        g_strv_builder_add(command, "verilator/engine.vlt");
    g_strv_builder_add_many(command, "--top-module", top,
                            workspace->simulation->trace ? "--trace" : NULL, NULL);
    for (guint i = 0; i < workspace->verilog->len; i++)
        g_strv_builder_add(command, workspace->verilog->pdata[i]);
    return run_quietly(build, command, error);
}

static void clear_object_file(void *object_file) {
    g_free(((ObjectFile *)object_file)->source);
    g_free(((ObjectFile *)object_file)->entry);
}

static void add_sources(Build *build, const GPtrArray *sources, const char *optimization) {
    for (guint i = 0; i < sources->len; i++) {
        ObjectFile object_file = {g_strdup(sources->pdata[i]), optimization, NULL};
        g_array_append_val(build->object_files, object_file);
    }
}

static bool add_bundles(Build *build, CodeKind kind, const char *optimization, GError **error) {
    g_autoptr(GPtrArray) bundles = bundles_write(build->workspace->bench, kind, error);
    if (bundles)
        add_sources(build, bundles, optimization);
    return bundles != NULL;
}

static void add_runtime(Build *build, const char *name) {
    g_autofree char *recipe = g_strjoin("\n", build->tools, name, NULL);
    ObjectFile object_file = {g_build_filename(build->root, "include", name, NULL), "-O1",
                              cache_path(recipe)};
    g_array_append_val(build->object_files, object_file);
}

// Those that take longest come first.
static bool list_object_files(Build *build, const char *optimization, GError **error) {
    const Workspace *workspace = build->workspace;
    add_runtime(build, "verilated.cpp");
    if (build->is_platform)
        add_sources(build, workspace->programs, "-O0");
    if (!add_bundles(build, RUNS_EVERY_CYCLE, optimization, error) ||
        !add_bundles(build, RUNS_ONCE, "-O0", error))
        return false;
    if (!build->is_platform)
        add_sources(build, workspace->programs, "-O0");
    add_runtime(build, "verilated_threads.cpp");
    if (workspace->simulation->trace)
        add_runtime(build, "verilated_vcd_c.cpp");
    return true;
}

static char *object_of(const Build *build, guint index) {
    return g_strdup_printf("%s/%u.o", build->workspace->bench, index);
}

static bool compile(const Build *build, const ObjectFile *object_file, const char *object,
                    GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *include = g_strdup_printf("-I%s/include", build->root);
    g_autofree char *standard = g_strdup_printf("-I%s/include/vltstd", build->root);
    add_words(command, "g++ " COMPILER_FLAGS);
    add_words(command, g_str_has_suffix(object_file->source, ".c") ? "-x c -std=c99" : CPP_FLAGS);
    if (build->workspace->simulation->trace && !object_file->entry)
        g_strv_builder_add(command, "-DVM_TRACE=1");
    g_strv_builder_add_many(command, object_file->optimization, include, standard,
                            object_file->source, "-o", object, NULL);
    return run_quietly(build, command, error);
}

static bool compile_unless_cached(const Build *build, guint index, GError **error) {
    const ObjectFile *object_file = &g_array_index(build->object_files, ObjectFile, index);
    g_autofree char *object = object_of(build, index);
    if (!object_file->entry)
        return compile(build, object_file, object, error);
    int lock = cache_lock(object_file->entry, build->workspace->simulation->progress);
    bool is_done =
        cache_has(object_file->entry) || (compile(build, object_file, object, error) &&
                                          cache_store(object_file->entry, object, error));
    close(lock);
    return is_done;
}

static bool compile_all(const Build *build, GError **error) {
    int count = (int)build->object_files->len, done = 0;
    GError *first_error = NULL;
    progress_report(build->workspace->simulation->progress, "building", 0, count);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        g_autoptr(GError) own_error = NULL;
        if (!g_atomic_pointer_get(&first_error))
            compile_unless_cached(build, i, &own_error);
#pragma omp critical
        {
            if (!first_error)
                g_atomic_pointer_set(&first_error, g_steal_pointer(&own_error));
            progress_report(build->workspace->simulation->progress, "building", ++done, count);
        }
    }
    if (first_error)
        g_propagate_error(error, first_error);
    return !first_error;
}

static bool link_program(const Build *build, const char *entry, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add_words(command, "g++ -s -o program");
    for (guint i = 0; i < build->object_files->len; i++) {
        g_autofree char *object = object_of(build, i);
        const char *cached = g_array_index(build->object_files, ObjectFile, i).entry;
        g_strv_builder_add(command, cached ? cached : object);
    }
    add_words(command, build->is_platform ? "-lsystemc -pthread -latomic" : "-pthread -latomic");
    g_autofree char *program = g_build_filename(build->workspace->bench, "program", NULL);
    return run_quietly(build, command, error) && cache_store(entry, program, error);
}

static bool make_program(Build *build, const char *optimization, const char *entry,
                         GError **error) {
    g_autoptr(GArray) object_files = g_array_new(FALSE, FALSE, sizeof(ObjectFile));
    build->object_files = object_files;
    g_array_set_clear_func(object_files, clear_object_file);
    return translate(build, error) && list_object_files(build, optimization, error) &&
           compile_all(build, error) && link_program(build, entry, error);
}

static double expected_cycles(const Workspace *workspace) {
    enum { CYCLES_PER_LOADED_WORD = 4 };
    const Schedule *schedule = workspace->folder->schedule;
    return (double)schedule->latency_cycles +
           (double)schedule->cycles_per_frame * (double)(workspace->simulation->frames - 1) +
           CYCLES_PER_LOADED_WORD * (double)workspace->folder->design->weight_words;
}

static char *program_entry(const Build *build, const char *optimization) {
    g_autofree char *recipe =
        g_strjoin("\n", build->tools, build->workspace->digest, optimization,
                  build->workspace->simulation->trace ? "traced" : "plain", build->systemc, NULL);
    return cache_path(recipe);
}

// A program that is already built at a higher level serves as well.
static char *find_or_make_program(Build *build, GError **error) {
    const OptimizationLevel *level = levels;
    for (; expected_cycles(build->workspace) < level->cycles; level++) {
        g_autofree char *faster = program_entry(build, level->flag);
        if (cache_has(faster))
            return g_steal_pointer(&faster);
    }
    const char *optimization = level->flag;
    g_autofree char *entry = program_entry(build, optimization);
    int lock = cache_lock(entry, build->workspace->simulation->progress);
    bool is_there = cache_has(entry) || make_program(build, optimization, entry, error);
    close(lock);
    return is_there ? g_steal_pointer(&entry) : NULL;
}

char *verilate(const Workspace *workspace, GError **error) {
    Build build = {workspace, .is_platform = workspace->simulation->simulator == SIMULATOR_SYSTEMC};
    char *program = find_tools(&build, error) ? find_or_make_program(&build, error) : NULL;
    g_free(build.root);
    g_free(build.tools);
    g_free(build.systemc);
    return program;
}
