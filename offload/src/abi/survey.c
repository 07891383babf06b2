#include "plugin.h"
#include "tomte_survey.h"

static void survey_plugin(const struct plugin *plugin, survey_visitor *visit) {
  if (plugin->expect_use)
    plugin->expect_use();
  int count = 0;
  plugin_error error = plugin->count_devices(&count);
  if (error || !count) {
    visit(plugin->name, NULL, error ? error : "the driver lists no device");
    return;
  }
  for (int index = 0; index < count; index++) {
    struct device_properties properties = {0};
    error = plugin->describe(index, &properties);
    visit(plugin->name, error ? NULL : &properties, error);
  }
}

void tomte_link_survey(survey_visitor *visit) {
  for (const struct plugin *const *plugin = plugins; *plugin; plugin++)
    survey_plugin(*plugin, visit);
}
