#include "ui/bars.h"
#include "ui/view.h"

#include <glib/gi18n.h>

int widget_rule(Canvas *canvas, int y, const char *title, bool focused)
{
    canvas_fill(canvas, 0, y, canvas->columns, canvas->glyphs->rule, STYLE(ROLE_FAINT));
    if (!title)
        return 1;
    return canvas_text(canvas, 1, y, canvas->columns - 2, label_printf(" %s ", title).text,
                       focused ? STYLE(ROLE_ACCENT, ROLE_DEFAULT, ATTRIBUTE_BOLD)
                               : STYLE(ROLE_DIM));
}

Style widget_selection(Canvas *canvas, Area line, bool selected)
{
    if (!selected)
        return STYLE_PLAIN;
    canvas_fill(canvas, line.x, line.y, line.width, ' ', STYLE_SELECTED);
    canvas_put(canvas, line.x, line.y, canvas->glyphs->pointer, STYLE_SELECTED);
    return STYLE_SELECTED;
}

Label widget_scope(const App *app)
{
    const Range range = axis_range(&app->axis);
    if (!axis_is_marked(&app->axis))
        return label_printf("%s", app->loading ? _("the trace so far") : _("whole trace"));
    return label_printf(_("range %s to %s, %s"), axis_format(&app->axis, range.from, 6).text,
                        axis_format(&app->axis, range.to, 6).text,
                        time_format_duration(range_length(range)).text);
}

void widget_overview(App *app, Canvas *canvas, int y)
{
    const int x = app_gutter(app);
    Axis whole = axis_new(app->model);
    axis_fit(&whole, app->axis.columns);
    if (app->overview_columns != whole.columns || app->overview_end != app->model->end) {
        Painter painter;
        painter_init(&painter, canvas, &whole, x, THREAD_NONE, NULL);
        painter_load(&painter, app->overview);
        app->overview_columns = whole.columns;
        app->overview_end = app->model->end;
    }
    const bool timeline = app->view == VIEW_TIMELINE;
    const int first = axis_column(&whole, timeline ? app->axis.view.from : app->axis.cursor);
    const int last = axis_column(&whole, timeline ? app->axis.view.to - 1 : app->axis.cursor);
    const bool part = !timeline || !app->axis.whole;
    canvas_text(canvas, 1, y, x - 2, _("whole trace"), STYLE(ROLE_DIM));
    for (int column = 0; column < whole.columns; column++) {
        const bool inside = part && column >= first && column <= last;
        canvas_put(canvas, x + column, y,
                   app->overview[column] < 0 ? canvas->glyphs->unknown
                                             : canvas->glyphs->heights[app->overview[column]],
                   inside ? STYLE(ROLE_ACCENT, ROLE_RANGE)
                          : STYLE(part || app->overview[column] < 0 ? ROLE_FAINT : ROLE_DIM));
    }
    if (part) {
        canvas_put(canvas, x + first - 1, y, '[', STYLE(ROLE_ACCENT));
        canvas_put(canvas, MIN(x + last + 1, canvas->columns - 1), y, ']', STYLE(ROLE_ACCENT));
    }
    view_add_target(app, (Area){x, y, whole.columns, 1}, TARGET_OVERVIEW, 0);
}

static int indent_of(const Sentence *sentence)
{
    return sentence->indented ? 3 : 1;
}

static GPtrArray *wrap_sentence(const Canvas *canvas, const Sentence *sentence)
{
    return canvas_wrap(canvas, sentence->text, canvas->columns - indent_of(sentence) - 1);
}

static int lines_of(const Canvas *canvas, const GArray *sentences, guint first, guint end)
{
    int lines = 0;
    for (guint i = first; i < end; i++) {
        g_autoptr(GPtrArray) wrapped =
            wrap_sentence(canvas, &g_array_index(sentences, Sentence, i));
        lines += (int)wrapped->len;
    }
    return lines;
}

int widget_sentences_height(const Canvas *canvas, const GArray *sentences)
{
    return lines_of(canvas, sentences, 0, sentences->len);
}

void widget_sentences(App *app, Canvas *canvas, Area area, const GArray *sentences, List *list)
{
    if (list) {
        list_reveal(list, area.height, sentences->len);
        while (list->scroll < list->selected &&
               lines_of(canvas, sentences, list->scroll, list->selected + 1) > area.height)
            list->scroll++;
    }
    int y = area.y;
    for (guint i = list ? list->scroll : 0; i < sentences->len && y < area.y + area.height; i++) {
        const Sentence *sentence = &g_array_index(sentences, Sentence, i);
        g_autoptr(GPtrArray) lines = wrap_sentence(canvas, sentence);
        const bool selected = list && app->pane_focused && i == list->selected;
        for (guint each = 0; each < lines->len && y < area.y + area.height; each++, y++) {
            const Area line = {0, y, canvas->columns, 1};
            Style style = widget_selection(canvas, line, selected);
            if (each > 0)
                canvas_put(canvas, 0, y, ' ', style);
            if (!selected && !list && sentence->indented)
                style.foreground = ROLE_DIM;
            const bool cut = y + 1 == area.y + area.height && each + 1 < lines->len;
            g_autofree char *text = g_strconcat(lines->pdata[each], cut ? " " : "",
                                                cut ? lines->pdata[each + 1] : "", NULL);
            const int x = list ? indent_of(sentence) : 1;
            canvas_text(canvas, x, y, canvas->columns - x, text, style);
            if (list)
                view_add_target(app, line, TARGET_SENTENCE, i);
        }
    }
}

char *sentences_as_text(const GArray *sentences)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < sentences->len; i++) {
        const Sentence *sentence = &g_array_index(sentences, Sentence, i);
        g_string_append_printf(text, "%s%s\n", sentence->indented ? "  " : "", sentence->text);
    }
    return g_string_free(text, FALSE);
}
