//! Which system this is, and the command that installs something on it.

/// Something to install, with its packages for each installer. They are empty where that has none.
pub(super) struct Software {
    pub name: &'static str,
    apt: &'static str,
    dnf: &'static str,
    pacman: &'static str,
    brew: &'static str,
    winget: &'static str,
}

const NO_PACKAGES: Software = Software { name: "", apt: "", dnf: "", pacman: "", brew: "", winget: "" };

pub(super) const DRIVER: Software = Software {
    name: "the driver of your graphics card",
    apt: "libvulkan1 mesa-vulkan-drivers",
    dnf: "vulkan-loader mesa-vulkan-drivers",
    pacman: "vulkan-icd-loader vulkan-swrast",
    ..NO_PACKAGES
};
#[cfg(target_os = "linux")]
pub(super) const WINDOW_LIBRARIES: Software = Software {
    name: "those libraries",
    apt: "libwayland-client0 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0",
    dnf: "libwayland-client libX11-xcb libXcursor libXi libxkbcommon-x11",
    pacman: "wayland libx11 libxcursor libxi libxkbcommon-x11",
    ..NO_PACKAGES
};
pub(super) const SOUND_BRIDGE: Software = Software {
    name: "ALSA's plug-in for your sound server",
    apt: "libasound2-plugins",
    dnf: "pipewire-alsa",
    pacman: "pipewire-alsa",
    ..NO_PACKAGES
};
pub(super) const FFMPEG: Software = Software {
    name: "ffmpeg",
    apt: "ffmpeg",
    dnf: "ffmpeg-free openh264",
    pacman: "ffmpeg",
    brew: "ffmpeg",
    winget: "Gyan.FFmpeg",
};
pub(super) const POPPLER: Software = Software {
    name: "Poppler",
    apt: "poppler-utils",
    dnf: "poppler-utils",
    pacman: "poppler",
    brew: "poppler",
    winget: "oschwartz10612.Poppler",
};
pub(super) const ESPEAK: Software = Software {
    name: "espeak-ng",
    apt: "espeak-ng",
    dnf: "espeak-ng",
    pacman: "espeak-ng",
    brew: "espeak-ng",
    winget: "eSpeak-NG.eSpeak-NG",
};
pub(super) const CJK_FONTS: Software = Software {
    name: "Noto Sans CJK",
    apt: "fonts-noto-cjk",
    dnf: "google-noto-sans-cjk-fonts",
    pacman: "noto-fonts-cjk",
    ..NO_PACKAGES
};
pub(super) const OTHER_FONTS: Software = Software {
    name: "the Noto fonts of those scripts",
    apt: "fonts-noto-core",
    dnf: "default-fonts-other-sans",
    pacman: "noto-fonts",
    ..NO_PACKAGES
};

#[derive(Clone, Copy)]
enum Installer {
    Apt,
    Dnf,
    Pacman,
    Brew,
    Winget,
}

#[derive(Clone)]
pub(super) struct System {
    /// With its version and its processor.
    pub name: String,
    installer: Option<Installer>,
    is_root: bool,
}

impl System {
    pub fn this() -> System {
        let name = sysinfo::System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into());
        let ids = [vec![sysinfo::System::distribution_id()], sysinfo::System::distribution_id_like()].concat();
        // SAFETY: it takes nothing and cannot fail.
        #[cfg(unix)]
        let is_root = unsafe { libc::geteuid() } == 0;
        #[cfg(not(unix))]
        let is_root = false;
        System::new(format!("{name}, {}", std::env::consts::ARCH), &ids, is_root)
    }

    /// `ids` are the system's own and those of the systems that it is like, as in `/etc/os-release`.
    fn new(name: String, ids: &[impl AsRef<str>], is_root: bool) -> System {
        let installer = ids.iter().find_map(|id| match id.as_ref() {
            "debian" | "ubuntu" => Some(Installer::Apt),
            "fedora" => Some(Installer::Dnf),
            "arch" => Some(Installer::Pacman),
            "macos" => Some(Installer::Brew),
            "windows" => Some(Installer::Winget),
            _ => None,
        });
        System { name, installer, is_root }
    }

    /// The command, or where none is known, what to install.
    pub fn install(&self, software: &[&Software]) -> String {
        self.command(software, false).unwrap_or_else(|| format!("install {}", names(software)))
    }

    pub fn reinstall(&self, software: &Software) -> String {
        self.command(&[software], true).unwrap_or_else(|| format!("install {} again", software.name))
    }

    fn command(&self, software: &[&Software], is_again: bool) -> Option<String> {
        let sudo = if self.is_root { "" } else { "sudo " };
        let (sudo, [first, again], packages): (_, _, fn(&Software) -> &'static str) = match self.installer? {
            Installer::Apt => (sudo, ["apt install", "apt reinstall"], |it| it.apt),
            Installer::Dnf => (sudo, ["dnf install", "dnf reinstall"], |it| it.dnf),
            Installer::Pacman => (sudo, ["pacman -S", "pacman -S"], |it| it.pacman),
            Installer::Brew => ("", ["brew install", "brew reinstall"], |it| it.brew),
            Installer::Winget => ("", ["winget install", "winget install --force"], |it| it.winget),
        };
        let packages = Vec::from_iter(software.iter().map(|it| packages(it)));
        let verb = if is_again { again } else { first };
        (!packages.contains(&"")).then(|| format!("{sudo}{verb} {}", packages.join(" ")))
    }
}

fn names(software: &[&Software]) -> String {
    Vec::from_iter(software.iter().map(|it| it.name)).join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn system(ids: &str, is_root: bool) -> System {
        System::new(String::new(), &Vec::from_iter(ids.split(' ')), is_root)
    }

    #[test]
    fn each_system_gets_its_own_command() {
        for (ids, command) in [
            ("linuxmint ubuntu debian", "sudo apt install poppler-utils"),
            ("rocky rhel centos fedora", "sudo dnf install poppler-utils"),
            ("manjaro arch", "sudo pacman -S poppler"),
            ("macos", "brew install poppler"),
            ("windows", "winget install oschwartz10612.Poppler"),
            ("nixos", "install Poppler"),
        ] {
            assert_eq!(system(ids, false).install(&[&POPPLER]), command);
        }
        assert_eq!(system("debian", true).install(&[&CJK_FONTS, &ESPEAK]), "apt install fonts-noto-cjk espeak-ng");
        assert_eq!(system("macos", false).reinstall(&FFMPEG), "brew reinstall ffmpeg");
        assert_eq!(system("windows", false).install(&[&DRIVER]), "install the driver of your graphics card");
    }
}
