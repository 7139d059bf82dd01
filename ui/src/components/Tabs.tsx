import type { ReactNode } from "react";
import { Tabs as AriaTabs, Tab, TabList, TabPanel } from "react-aria-components";

interface Props {
  label: string;
  tabs: { id: string; label: string; content: ReactNode }[];
  /** The first tab is shown if this names none. */
  selected: string | undefined;
  onSelect: (id: string) => void;
}

/** Only the selected tab's content is mounted. */
export function Tabs({ label, tabs, selected, onSelect }: Props) {
  const shown = tabs.find((tab) => tab.id === selected) ?? tabs[0];
  if (!shown) return null;
  return (
    <AriaTabs
      className="stack"
      selectedKey={shown.id}
      onSelectionChange={(id) => id !== shown.id && onSelect(String(id))}
    >
      <TabList className="tabs" aria-label={label}>
        {tabs.map((tab) => (
          <Tab key={tab.id} id={tab.id}>
            {tab.label}
          </Tab>
        ))}
      </TabList>
      <TabPanel key={shown.id} id={shown.id} className="stack">
        {shown.content}
      </TabPanel>
    </AriaTabs>
  );
}
