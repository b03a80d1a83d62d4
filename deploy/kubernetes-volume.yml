# The journal's volume. Deleting it deletes every claim, so it is kept apart from the server in kubernetes.yml.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gridstake-journal
spec:
  accessModes: [ReadWriteOnce] # The class must give a block device. SQLite is not safe on NFS.
  resources:
    requests: { storage: 20Gi }
