#include "cli/record.h"

#include "cli/terminal.h"
#include "export/json_fields.h"
#include "export/report.h"

bool record_note_edit(const json_t *result) {
    const char *edited = field_text(result, "edited");
    if (*edited)
        terminal_note("%s has changed since the compile, so this result is not saved in the folder",
                      edited);
    return *edited;
}

void record_result(const Folder *folder, const char *command, const json_t *result) {
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) problem = NULL;
    if (!report_record(folder, command, result, kept, &problem))
        terminal_note("the result is not saved in the folder: %s", problem->message);
    terminal_note_kept(kept);
}
