#include "sim/junit.h"

// XML has no way to write most control characters.
static char *xml_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n')
            *c = '?';
    return g_markup_escape_text(valid, -1);
}

char *junit_report(const char *design_name, const Simulation *simulation, bool has_run,
                   const GError *failure) {
    g_autofree char *cause = xml_text(failure ? failure->message : "");
    g_autoptr(GString) cases = g_string_new(NULL);
    int64_t tests = has_run ? simulation->frames : 0, failures = 0;
    for (int64_t frame = 0; frame < tests; frame++) {
        int64_t wrong = simulation->frame_mismatches[frame];
        g_string_append_printf(cases,
                               "    <testcase classname=\"%s\" name=\"frame %" G_GINT64_FORMAT "\"",
                               design_name, simulation->first_frame + frame);
        if (wrong == 0) {
            g_string_append(cases, "/>\n");
            continue;
        }
        g_autofree char *message =
            wrong < 0 ? g_strdup("the frame never came out")
                      : g_strdup_printf("%" G_GINT64_FORMAT " codes differ", wrong);
        g_string_append_printf(cases, "><failure message=\"%s\">%s</failure></testcase>\n", message,
                               failures++ ? "" : cause);
    }
    int errors = failure && failures == 0; // one that is no frame's own
    if (errors)
        g_string_append_printf(cases,
                               "    <testcase classname=\"%s\" name=\"bench\">"
                               "<error message=\"the simulation failed\">%s</error></testcase>\n",
                               design_name, cause);
    return g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"%s\" tests=\"%" G_GINT64_FORMAT
                           "\" failures=\"%" G_GINT64_FORMAT "\" errors=\"%d\">\n%s"
                           "  </testsuite>\n</testsuites>\n",
                           design_name, tests + errors, failures, errors, cases->str);
}
